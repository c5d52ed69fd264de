"""An application bundle in ~/Applications, whose executable starts the program."""

import platform
import plistlib
import shlex
import shutil
import subprocess
from pathlib import Path

from regress_gui.desktop.entry import APPLICATION_NAME, Icon, Platform
from regress_gui.files.source import PROJECT_SUFFIX
from regress_gui.i18n.messages import tr

_BUNDLE_ID = "local.regress-gui"
_LSREGISTER = (
    "/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework"
    "/Support/lsregister"
)


def _get_bundle_path() -> Path:
    return Path.home() / "Applications" / f"{APPLICATION_NAME}.app"


def _add_entry(program: Path, icon: Icon) -> None:
    contents = _get_bundle_path() / "Contents"
    for name in ("MacOS", "Resources"):
        (contents / name).mkdir(parents=True, exist_ok=True)
    icon.save(contents / "Resources" / "app.icns")
    executable = contents / "MacOS" / APPLICATION_NAME
    executable.write_text(f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n', "utf-8")
    executable.chmod(0o755)
    (contents / "Info.plist").write_bytes(plistlib.dumps(_create_properties()))
    _run_lsregister("-f")


def _remove_entry() -> None:
    if _get_bundle_path().exists():
        _run_lsregister("-u")
        shutil.rmtree(_get_bundle_path())


def _create_properties() -> dict[str, object]:
    type_id = f"{_BUNDLE_ID}.project"
    return {
        "CFBundleName": APPLICATION_NAME,
        "CFBundleIdentifier": _BUNDLE_ID,
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": APPLICATION_NAME,
        "CFBundleIconFile": "app.icns",
        "NSHighResolutionCapable": True,
        "LSArchitecturePriority": [platform.machine()],  # a script would start under Rosetta
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeRole": "Editor",
                "LSHandlerRank": "Owner",
                "LSItemContentTypes": [type_id],
            }
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": type_id,
                "UTTypeDescription": str(tr("regress-gui project")),
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": [PROJECT_SUFFIX[1:]]},
            }
        ],
    }


def _run_lsregister(option: str) -> None:
    """Tell Launch Services at once. Otherwise it notices when Finder next shows the bundle."""
    if path := shutil.which(_LSREGISTER):
        subprocess.run([path, option, _get_bundle_path()], capture_output=True, check=False)


PLATFORM = Platform(_get_bundle_path, _add_entry, _remove_entry)

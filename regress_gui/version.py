"""The version, apart so that every layer and the build can read it."""

VERSION = "0.3.0"

"""The main window, with its menus, panels and status bar."""

"""Row and column commands, shared by the menus, the table and the plots."""

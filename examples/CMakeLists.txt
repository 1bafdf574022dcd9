stockade_add_subfolders()

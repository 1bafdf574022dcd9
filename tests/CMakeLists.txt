find_package(GTest REQUIRED)
stockade_add_subfolders()

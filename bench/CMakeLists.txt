find_package(benchmark REQUIRED)
stockade_add_subfolders()

find_package(Torch REQUIRED)
torch_module(nanopore_lab)

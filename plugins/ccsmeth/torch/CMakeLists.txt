find_package(Torch REQUIRED)
torch_module(ccsmeth)

cmake_minimum_required(VERSION 3.22)
project(methylation_summary LANGUAGES CXX)

find_package(ccsflow REQUIRED)
ccsflow_add_plugin(methylation_summary plugin.cpp)

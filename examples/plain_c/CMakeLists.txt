cmake_minimum_required(VERSION 3.22)
project(lines LANGUAGES C)

find_package(ccsflow REQUIRED)
ccsflow_add_plugin(lines lines.c)

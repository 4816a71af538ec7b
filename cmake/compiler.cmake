# An older compiler would fail later, and less plainly.
set(least_GNU 16)
set(least_Clang 22)
set(least "${least_${CMAKE_CXX_COMPILER_ID}}")
if(NOT least OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS least)
  message(FATAL_ERROR "cinn-ir needs GCC ${least_GNU} or Clang ${least_Clang} or later, but "
                      "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name another in CXX, and configure a fresh build folder.")
endif()

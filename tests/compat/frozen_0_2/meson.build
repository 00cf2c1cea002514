# Release 0.2's public headers, and the code that its dcgen wrote for the two programs of ../api_0_2*.
# Never edit or regenerate them: they stand for objects that users have already compiled.
frozen_settings = {'include_directories': include_directories('include'), 'link_with': deepcopy_shared}

test('objects-0.2',
  executable('objects-0.2', '../api_0_2.c', 'api_0_2.dc.c', kwargs: frozen_settings))

if have_cpp
  test('objects-0.2-cpp',
    executable('objects-0.2-cpp', '../api_0_2_cpp.cpp',
      override_options: ['cpp_std=c++17', 'optimization=0'], kwargs: frozen_settings))
else
  test('objects-0.2-cpp', skip, args: 'no C++ compiler')
endif

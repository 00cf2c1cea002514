if not have_cpp
  test('containers', skip, args: 'no C++ compiler')
  subdir_done()
endif

containers_code = custom_target('containers.dc',
  input: 'structs.hpp',
  output: ['structs.dc.cpp', 'structs.dc.h'],
  depfile: 'structs.dc.d',
  command: dcgen_command + ['-std=c++20'])
containers = executable('containers', 'containers.cpp', containers_code,
  dependencies: [support_dep, deepcopy_dep],
  override_options: ['cpp_std=c++20', 'optimization=0'])

foreach backend, settings : test_backends
  test('containers-' + backend, containers,
    kwargs: settings + {'env': settings['env'] + small_cases_env})
endforeach

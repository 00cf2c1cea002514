# A test program is its cases, `support_dep` and one of the two libraries. It runs once a backend:
#
#   foreach backend, settings : test_backends
#     test('name-' + backend, program, kwargs: settings)
#   endforeach

support_include = include_directories('.')
support_include_dir = meson.current_source_dir()
support_deps = [check_dep, cudart_dep, threads_dep]

support_library = static_library('support',
  'device.c', 'expect.c', 'pool.c', 'runner.c', 'source.c',
  c_args: have_cuda ? '-DHAVE_CUDA' : [],
  include_directories: public_include,
  dependencies: support_deps + xxhash_dep)

support_dep = declare_dependency(
  link_with: support_library,
  compile_args: have_cuda ? '-DHAVE_CUDA' : [],
  include_directories: support_include,
  dependencies: support_deps)

tap_settings = {'protocol': 'tap', 'timeout': 300}
test_backends = {
  'host': tap_settings + {'env': ['DEEPCOPY_BACKEND=host']},
  'cuda': tap_settings + {'env': ['DEEPCOPY_BACKEND=cuda'], 'suite': 'gpu'},
}
# For cases that ruin the CUDA context or make CUDA calls fail: each gets a process of its own.
faulting_settings = tap_settings + {
  'env': ['DEEPCOPY_BACKEND=cuda', 'CK_FORK=yes'],
  'suite': 'faulting',
}

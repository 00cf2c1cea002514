# A test program is its cases, `support_dep` and one of the two libraries. It runs once a backend:
#
#   foreach backend, settings : test_backends
#     test('name-' + backend, program, kwargs: settings)
#   endforeach

support_include = include_directories('.')
support_include_dir = meson.current_source_dir()
support_build_dir = meson.current_build_dir()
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
# Threads that spin while they wait would starve the tests that run beside them.
test_backends = {
  'host': tap_settings + {'env': ['DEEPCOPY_BACKEND=host', 'OMP_WAIT_POLICY=passive']},
  'cuda': tap_settings + {'env': ['DEEPCOPY_BACKEND=cuda'], 'suite': 'gpu'},
}
# The host backend again, with its work put off until it is waited for.
queued_settings = tap_settings + {
  'env': test_backends['host']['env'] + ['DEEPCOPY_DEBUG=queue'],
}
under_asan = get_option('b_sanitize').contains('address')
# For programs of many small cases. Under ASan, a fork takes far longer than such a case does.
small_cases_env = under_asan ? ['CK_FORK=no'] : []
# A long program's queued run meets most of the same paths as its plain run on the host. So the
# queued one runs under ASan and the plain one elsewhere, and the other is left to the slow suite.
long_queued_settings = queued_settings + (under_asan ? {} : {'suite': 'slow'})
long_backends = test_backends + {
  'host': test_backends['host'] + (under_asan ? {'suite': 'slow'} : {}),
}
# For cases that ruin the CUDA context or make CUDA calls fail: each gets a process of its own.
faulting_settings = tap_settings + {
  'env': ['DEEPCOPY_BACKEND=cuda', 'CK_FORK=yes'],
  'suite': 'faulting',
}

# For programs that copy the structs of specimens.h.
specimen_code = custom_target(
  input: 'specimens.h',
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  command: dcgen_command)
specimen_library = static_library('specimens', 'builders.c', specimen_code,
  include_directories: public_include,
  dependencies: support_dep)
specimen_dep = declare_dependency(
  link_with: specimen_library,
  sources: specimen_code[1],
  dependencies: support_dep)

# For programs that use watch.h. The wrapping is a link of its own, because in the program's link
# it would also catch the calls of cudart, of Check and of the tests.
wrapped_functions = [
  'aligned_alloc', 'calloc', 'free', 'malloc', 'mmap', 'mmap64', 'mremap', 'munmap',
  'posix_memalign', 'realloc',

  'cudaEventCreateWithFlags', 'cudaEventDestroy', 'cudaEventQuery', 'cudaEventRecord',
  'cudaEventSynchronize', 'cudaFree', 'cudaGetDevice', 'cudaHostRegister', 'cudaHostUnregister',
  'cudaLaunchKernel', 'cudaMalloc', 'cudaMemcpyAsync', 'cudaMemsetAsync', 'cudaStreamIsCapturing',
  'cudaStreamSynchronize', 'cudaStreamWaitEvent',
]
wrap_command = cc.cmd_array() + [
  '-r', '-nostdlib', '-Wl,--wrap=' + ',--wrap='.join(wrapped_functions),
  '-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive', '-o', '@OUTPUT@',
]
wrapped_runtime = custom_target(
  input: deepcopy_static,
  output: 'wrapped_runtime.o',
  command: wrap_command)
watched_library = static_library('watched',
  'watch.c', have_cuda ? 'watch_cudart.c' : [], wrapped_runtime,
  dependencies: cudart_dep)
watched_dep = declare_dependency(
  link_whole: watched_library,
  include_directories: public_include,
  dependencies: [dl_dep, threads_dep, cudart_dep])

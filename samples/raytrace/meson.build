# Users build this sample with CMake. This builds it for deepcopy's own tests, which may have none.
if not have_cuda
  test('raytrace', skip, args: 'no nvcc', suite: ['samples', 'gpu'])
  test('raytrace on the host backend', skip, args: 'no nvcc', suite: 'samples')
  subdir_done()
endif

raytrace_code = custom_target(
  input: 'raytrace.cu',
  output: '@BASENAME@.dc.h',
  depfile: '@BASENAME@.dc.d',
  command: dcgen_command)
raytrace_object = custom_target(
  input: 'raytrace.cu',
  output: '@BASENAME@.o',
  depfile: '@BASENAME@.d',
  depends: raytrace_code,
  command: nvcc_command + ['-I@OUTDIR@'] + nvcc_compile)
raytrace = executable('raytrace', raytrace_object, dependencies: [sample_dep, math_dep])

test('raytrace', raytrace, args: meson.current_build_dir() / 'raytrace.ppm',
  env: {'DEEPCOPY_BACKEND': 'cuda'}, suite: ['samples', 'gpu'])
test('raytrace on the host backend', raytrace, args: [meson.current_build_dir() / 'host.ppm', '160'],
  env: {'DEEPCOPY_BACKEND': 'host'}, suite: 'samples')

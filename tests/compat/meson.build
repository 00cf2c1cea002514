api_0_1_code = custom_target(
  input: 'api_0_1.h',
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  command: dcgen_command)

test('api-0.1',
  executable('api-0.1', 'api_0_1.c', api_0_1_code, dependencies: deepcopy_dep),
  args: meson.current_build_dir() / 'api-0.1.image')

if have_cuda
  api_0_1_object = custom_target(
    input: 'api_0_1_cuda.cu',
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    depends: api_0_1_code,
    command: nvcc_command + ['-I@CURRENT_SOURCE_DIR@', '-I@OUTDIR@'] + nvcc_compile)
  test('api-0.1-cuda',
    executable('api-0.1-cuda', api_0_1_object, api_0_1_code,
      dependencies: [deepcopy_dep, cudart_dep]),
    suite: 'gpu')
else
  test('api-0.1-cuda', skip, args: 'no nvcc', suite: 'gpu')
endif

api_0_2_code = custom_target(
  input: 'api_0_2.h',
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  command: dcgen_command)
test('api-0.2',
  executable('api-0.2', 'api_0_2.c', api_0_2_code,
    c_args: have_mpi ? '-DWITH_MPI' : [],
    dependencies: have_mpi ? deepcopy_mpi_dep : deepcopy_dep))

if have_cpp
  test('api-0.2-cpp',
    executable('api-0.2-cpp', 'api_0_2_cpp.cpp', dcgen_source_generator.process('api_0_2_cpp.cpp'),
      override_options: ['cpp_std=c++17', 'optimization=0'],
      dependencies: deepcopy_dep))
else
  test('api-0.2-cpp', skip, args: 'no C++ compiler')
endif

image_1 = meson.current_source_dir() / 'image_1.dci'
image_1_code = custom_target(
  input: 'image_1.h',
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  command: dcgen_command)
abridged = meson.current_source_dir() / 'abridged.dci'
abridged_code = custom_target(
  input: 'abridged.h',
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  command: dcgen_command)
image_2 = meson.current_source_dir() / 'image_2.dci'
image_2_code = custom_target(
  input: 'image_2.h',
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  command: dcgen_command)
image_1_build_dir = meson.current_build_dir()
stored_images = executable('stored-images',
  'image_1.c', image_1_code, 'abridged.c', abridged_code, 'image_2.c', image_2_code,
  c_args: ['-DIMAGE_PATH="@0@"'.format(image_1), '-DABRIDGED_PATH="@0@"'.format(abridged),
           '-DIMAGE_2_PATH="@0@"'.format(image_2)],
  dependencies: [support_dep, deepcopy_dep])
foreach backend, settings : test_backends
  test('stored-images-' + backend, stored_images, kwargs: settings)
endforeach

subdir('frozen')
subdir('frozen_0_2')

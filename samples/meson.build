sample_dep = declare_dependency(
  include_directories: '.',
  dependencies: [deepcopy_dep, cudart_dep])
sample_flags = ['-I' + meson.current_source_dir()]

sample_mpirun = find_program('mpirun', required: false)

subdir('svm')
subdir('heat')
subdir('restart')
subdir('raytrace')

# The samples of one .cu file, and the file that holds the annotations of each.
sample_types = {
  'theta': 'theta.cu',
  'polygons': 'polygon.h',
  'one_element': 'cube.h',
  'device_theta': 'workspace.h',
  'multi_gpu': 'multi_gpu.cu',
  'device_points': 'points.h',
}

if not have_cuda
  foreach name : sample_types.keys() + ['symbol_pointer', 'mpi_broadcast']
    test(name, skip, args: 'no nvcc', suite: ['samples', 'gpu'])
  endforeach
  subdir_done()
endif

cuda_samples = {}
foreach name, types : sample_types
  generated = custom_target(
    input: name / types,
    output: (types.endswith('.cu') ? [] : ['@BASENAME@.dc.c']) + ['@BASENAME@.dc.h'],
    depfile: '@BASENAME@.dc.d',
    command: dcgen_command + sample_flags)
  object = custom_target(
    input: name / name + '.cu',
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    depends: generated,
    command: nvcc_command + sample_flags + nvcc_compile +
      ['-I@OUTDIR@', '-I' + meson.current_source_dir() / name])
  program = executable(name, generated, object, include_directories: name, dependencies: sample_dep)
  cuda_samples += {name: program}
endforeach

cuda_samples += {
  'symbol_pointer': executable('symbol_pointer', 'symbol_pointer/main.c',
    nvcc_generator.process('symbol_pointer/device.cu', extra_args: sample_flags),
    dependencies: sample_dep),
}

foreach name, program : cuda_samples
  test(name, program, suite: ['samples', 'gpu'])
endforeach
test('device_points with 1024 blocks', cuda_samples['device_points'], args: '1024',
  suite: ['samples', 'gpu'])

if have_mpi
  mpi_broadcast = executable('mpi_broadcast', 'mpi_broadcast/main.c',
    dcgen_generator.process('mpi_broadcast/model.h'),
    nvcc_generator.process('mpi_broadcast/score.cu', extra_args: sample_flags),
    include_directories: 'mpi_broadcast',
    dependencies: [sample_dep, deepcopy_mpi_dep])
endif
if have_mpi and sample_mpirun.found()
  test('mpi_broadcast', sample_mpirun,
    args: ['-n', '2', mpi_broadcast],
    env: mpi_env,
    suite: ['samples', 'gpu'])
else
  test('mpi_broadcast', skip, args: 'no MPI', suite: ['samples', 'gpu'])
endif

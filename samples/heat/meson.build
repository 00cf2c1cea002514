if not have_mpi or not sample_mpirun.found()
  test('heat', skip, args: 'no MPI', suite: ['samples', 'gpu'])
  test('heat on the host backend', skip, args: 'no MPI', suite: 'samples')
  subdir_done()
endif

# With fused multiply-adds, the GPU would round otherwise than the serial run.
heat = executable('heat', 'main.c', dcgen_generator.process('plate.h'),
  have_cuda ? nvcc_generator.process('step.cu', extra_args: sample_flags + '--fmad=false') : [],
  c_args: ['-ffp-contract=off'] + (have_cuda ? ['-DHAVE_CUDA'] : []),
  dependencies: [sample_dep, deepcopy_mpi_dep, math_dep])

test('heat', sample_mpirun, args: ['-n', '2', heat],
  env: mpi_env + ['DEEPCOPY_BACKEND=cuda'], suite: ['samples', 'gpu'], timeout: 120)
test('heat on the host backend', sample_mpirun, args: ['-n', '3', heat],
  env: mpi_env + ['DEEPCOPY_BACKEND=host'], suite: 'samples', timeout: 120)

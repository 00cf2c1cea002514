if not have_mpi or not sample_mpirun.found()
  test('restart', skip, args: 'no MPI', suite: ['samples', 'gpu'])
  test('restart on the host backend', skip, args: 'no MPI', suite: 'samples')
  subdir_done()
endif

restart_arguments = [
  sample_mpirun.full_path(),
  executable('restart-simulate', 'simulate.c', dcgen_generator.process('first.h'),
    dependencies: [sample_dep, deepcopy_mpi_dep]),
  executable('restart-resume', 'resume.c', dcgen_generator.process('second.h'),
    have_cuda ? nvcc_generator.process('advance.cu', extra_args: sample_flags) : [],
    c_args: have_cuda ? '-DHAVE_CUDA' : [],
    dependencies: sample_dep),
]
restart = find_program('run')

test('restart', restart, args: restart_arguments,
  env: mpi_env + ['DEEPCOPY_BACKEND=cuda'], suite: ['samples', 'gpu'], timeout: 120)
test('restart on the host backend', restart, args: restart_arguments,
  env: mpi_env + ['DEEPCOPY_BACKEND=host'], suite: 'samples', timeout: 120)

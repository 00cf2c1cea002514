mpirun = find_program('mpirun', required: false)
if not have_mpi or not mpirun.found()
  foreach name, suite : {'mpi-host': [], 'mpi-faults': [], 'mpi-cuda': 'gpu', 'mpi-large': 'slow'}
    test(name, skip, args: 'no MPI', suite: suite)
  endforeach
  subdir_done()
endif

rank_harness = static_library('rank-harness', 'harness.c', 'nets.c', specimen_code,
  include_directories: [public_include, support_include],
  dependencies: mpi_dep)

ranks = executable('ranks',
  'broadcasts.c', 'exchanges.c', 'log.c', 'other_messages.c', 'ranks.c',
  'sends.c', 'sizes.c', 'threads.c',
  specimen_code[1],
  dcgen_generator.process('../images/rooms.h', 'renamed.h'),
  include_directories: [support_include, include_directories('../images')],
  link_with: rank_harness,
  dependencies: [deepcopy_mpi_dep, threads_dep])

wrapped_mpi = custom_target(
  input: deepcopy_mpi_static,
  output: 'wrapped_mpi.o',
  command: wrap_command)
rank_faults = executable('rank-faults', 'faults.c', specimen_code[1], wrapped_mpi,
  include_directories: support_include,
  link_with: rank_harness,
  dependencies: [watched_dep, mpi_dep])

foreach name, settings : {
  'mpi-host': {'backend': 'host', 'args': [], 'suite': []},
  'mpi-cuda': {'backend': 'cuda', 'args': [], 'suite': 'gpu'},
  'mpi-large': {'backend': 'host', 'args': 'large', 'suite': 'slow'},
}
  test(name, mpirun,
    args: ['-n', '3', ranks, settings['args']],
    env: mpi_env + ['DEEPCOPY_BACKEND=' + settings['backend']],
    suite: settings['suite'],
    timeout: 300)
endforeach
test('mpi-faults', mpirun,
  args: ['-n', '3', rank_faults],
  env: mpi_env + ['DEEPCOPY_BACKEND=host'],
  timeout: 300)

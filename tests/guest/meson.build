# How the library shares a process and a machine: threads, memory, limits and sandboxes.

guest = executable('guest',
  'cgroups.c', 'log.c', 'memory.c', 'sandbox.c', 'threads.c',
  include_directories: runtime_include,
  dependencies: [specimen_dep, watched_dep])
foreach backend, settings : test_backends
  test('guest-' + backend, guest, kwargs: settings)
endforeach

# These programs are built with plain flags, which would not link with an instrumented library.
if get_option('b_sanitize') == 'none' and not get_option('b_coverage')
  test('guest-programs', find_program('programs.sh'),
    args: [deepcopy_shared, deepcopy_static, dcinspect],
    env: {
      'CC': ' '.join(cc.cmd_array()),
      'INCLUDE': public_include_dir,
      'PRIVATE_LIBS': ' '.join(private_libs),
    },
    kwargs: tap_settings)
endif

fault = executable('fault',
  'calls.c', 'growth.c', 'images.c', 'loops.c', 'malloc_graphs.c', 'parts.c', 'pointers.c', 'trial.c',
  dcgen_generator.process('scene.h', extra_args: ['-I', support_include_dir]),
  dependencies: [specimen_dep, watched_dep])

foreach backend, settings : long_backends
  test('fault-' + backend, fault, kwargs: settings)
endforeach
test('fault-queued', fault, kwargs: long_queued_settings)

convert = executable('convert', 'pairs.c', 'random.c', dcgen_generator.process('pairs.h'),
  include_directories: '..',
  link_with: image_helpers,
  dependencies: [specimen_dep, deepcopy_dep, cc.find_library('m')],
  override_options: ['optimization=0'])
foreach backend, settings : test_backends
  test('convert-' + backend, convert, kwargs: settings)
endforeach
test('convert-many-designs', convert,
  env: ['DEEPCOPY_BACKEND=host', 'DEEPCOPY_DESIGNS=20000', 'CK_RUN_SUITE=random.c'],
  kwargs: tap_settings + {'suite': 'slow'})

test('dcgen-reject', find_program('run.sh'), kwargs: dcgen_test_settings)

test('dcgen-golden', find_program('run.sh'), kwargs: dcgen_test_settings)

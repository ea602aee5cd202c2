# Each is NAME.c with corpus/NAME, and what it is linked to.
targets = {
  'bridge': nci,
  'config': nci,
  'filters': nci,
  'jsonrpc': mcp,
  'labels': nci,
  'nci': nci,
  'scripts': nci,
  'states': [nci, zlib],
  'stored': nci,
  'values': nci,
}
if builtin
  targets += {'zip': lr_content}
endif
foreach name, library : targets
  program = executable(
    'fuzz_' + name, name + '.c', get_option('fuzz') ? [] : 'replay.c',
    c_args: cc.get_supported_arguments('-Wno-unused-parameter'),
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    dependencies: library,
  )
  corpus = meson.current_source_dir() / 'corpus' / name
  test('corpus-' + name, program, args: get_option('fuzz') ? ['-runs=0', corpus] : corpus,
       timeout: 300)
endforeach

# Each is NAME.c with corpus/NAME, and what it is linked to.
targets = {
  'bridge': nci,
  'config': nci,
  'filters': nci,
  'jsonrpc': mcp,
  'nci': nci,
  'scripts': nci,
  'states': [nci, zlib],
  'stored': nci,
  'types': nci,
  'values': nci,
}
if rcheevos.found()
  targets += {'sets': nci}
endif
if builtin
  targets += {'zip': lr_content}
endif
# These are all labels.c, each with its own corpus, and the consoles that it reads its files for.
readers = {
  'bookmarks': 'nes',
  'cheats': 'game_boy game_boy_advance master_system mega_drive nes nintendo_64 playstation super_nes',
  'elf': 'game_boy_advance mega_drive',
  'labels': 'nes',
  'ld65': 'nes',
  'nesasm': 'nes',
  'nm': 'game_boy_advance mega_drive nes',
  'nocash': 'game_boy_advance',
  'retro_data': 'nes pc_engine',
}
foreach name, consoles : readers
  targets += {name: [nci, declare_dependency(compile_args: '-DCONSOLES="@0@"'.format(consoles))]}
endforeach
foreach name, library : targets
  program = executable(
    'fuzz_' + name, name in readers ? 'labels.c' : name + '.c',
    get_option('fuzz') ? [] : 'replay.c',
    c_args: cc.get_supported_arguments('-Wno-unused-parameter'),
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    dependencies: library,
  )
  corpus = meson.current_source_dir() / 'corpus' / name
  test('corpus-' + name, program, args: get_option('fuzz') ? ['-runs=0', corpus] : corpus,
       timeout: 300)
endforeach

cmocka = dependency('cmocka', include_type: 'system')

fake = declare_dependency(sources: 'fake.c', dependencies: nci)

# Each is test_NAME.c, with what it is linked to.
units = {
  'achievements': nci,
  'bizhawk': nci,
  'chains': nci,
  'config': nci,
  'consoles': nci,
  'live': fake,
  'loop': nci,
  'mcp': mcp,
  'picture': [nci, png],
  'play': fake,
  'search': nci,
  'session': fake,
  'text': nci,
  'types': nci,
  'values': nci,
  'wire': nci,
  'work': nci,
}
if builtin
  units += {'battery': nci, 'cores': nci, 'state_file': [nci, zlib]}
endif
foreach name, library : units
  test(name, executable(
    'test_' + name, 'test_' + name + '.c',
    c_args: cc.get_supported_arguments('-Wno-unused-parameter', '-Wno-missing-field-initializers'),
    dependencies: [library, cmocka],
  ))
endforeach

# Tables leave out the members that they do not need.
mcp_flags = strict + cc.get_supported_arguments('-Wno-missing-field-initializers')

mcp_sources = files(
  'lenient.c',
  'protocol.c',
  'resources.c',
  'schema.c',
  'server.c',
  'tool.c',
  'toolbox.c',
  'tools/achievements.c',
  'tools/bizhawk.c',
  'tools/bizhawk_input.c',
  'tools/bizhawk_memory.c',
  'tools/emulator.c',
  'tools/games.c',
  'tools/notes.c',
  'tools/pictures.c',
  'tools/play.c',
  'tools/retroarch.c',
  'tools/search.c',
  'tools/states.c',
  'tools/trace_table.c',
  'tools/types.c',
  'tools/values.c',
  'tools/variables.c',
)

# Everything but standard input and output, so that tests can drive it.
mcp_library = static_library('mcp', mcp_sources, c_args: mcp_flags, dependencies: nci)
mcp = declare_dependency(link_with: mcp_library, include_directories: '.', dependencies: nci)

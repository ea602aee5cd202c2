nci_sources += files('ranges.c', 'set_file.c', 'sight.c')
if rcheevos.found()
  nci_sources += files('conditions.c', 'judge.c', 'rule.c', 'syntax.c')
  # librcheevos has no macro for its version. Its release 12 moved this member.
  configure_file(output: 'library.h', configuration: {
    'FORMULAS_IN_RUNTIME': cc.has_member('rc_runtime_t', 'variables',
                                         prefix: '#include <rcheevos/rc_runtime.h>'),
  })
else
  nci_sources += files('absent.c')
endif

/* The signals that ask a program to end. */
#pragma once

/* Returns a descriptor that is readable once SIGINT, SIGTERM or SIGHUP has come; they no longer
 * end the process. SIGPIPE is ignored. */
int signals_catch(void);

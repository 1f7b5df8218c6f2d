/* However the command ends, it leaves no temporary file; and a crash is reported as our fault. */
#ifndef DRIVER_CLI_SIGNALS_H
#define DRIVER_CLI_SIGNALS_H

void signals_install(void);

/* For each further thread. The first returns what the second takes. */
void *signals_enter_thread(void);
void signals_leave_thread(void *stack);

#endif

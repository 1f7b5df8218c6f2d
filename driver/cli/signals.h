/* However the command ends, it leaves no temporary file; and a crash is reported as our fault. */
#ifndef DRIVER_CLI_SIGNALS_H
#define DRIVER_CLI_SIGNALS_H

void signals_install(void);

#endif

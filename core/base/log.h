/* One line an event on standard error, stamped with the wall clock and the program's name. */
#pragma once

void log_line(const char *level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_info(...) log_line("info", __VA_ARGS__)
#define log_warning(...) log_line("warning", __VA_ARGS__)
#define log_error(...) log_line("error", __VA_ARGS__)

/* For a fleet simulated in one process, whose chatter would bury its result. */
void log_silence(void);

/* Has each line go to `listen` as well, from whichever thread logs it. NULL ends that. */
typedef void log_listener(void *context, const char *level, const char *message);
void log_listen(log_listener *listen, void *context);

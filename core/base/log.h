/* The log: one line for each event on standard error, with the wall-clock time and the program's
 * name. */
#pragma once

void log_line(const char *level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_info(...) log_line("info", __VA_ARGS__)
#define log_warning(...) log_line("warning", __VA_ARGS__)
#define log_error(...) log_line("error", __VA_ARGS__)

/* Turns the log off. A fleet that is simulated in one process would otherwise bury its result in
 * log lines. */
void log_silence(void);

/* Gives each finished line to `write_line` instead of standard error. See core/log/log_thread.h. */
void log_redirect(void (*write_line)(const char *line));

/* log_listen passes each line to `listen` as well, in whichever thread logs the line. NULL removes
 * the listener. */
typedef void log_listener(void *context, const char *level, const char *message);
void log_listen(log_listener *listen, void *context);

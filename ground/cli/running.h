/* Finding the server that a command is meant for. */
#pragma once

#define RUNNING_DATA_OPTION(path)                                                                  \
    {                                                                                              \
        "data", OPTION_TEXT, &(path), "DIR",                                                       \
            .help = "the server's data folder (default that of the one that you are running)"      \
    }

/* `given` unless that is NULL; else the data folder of the user's one running ground. With none or
 * several, it refuses the call. */
const char *running_folder(const char *given, const char *program);

/* Makes that the working directory, or exits. A mistyped folder is not created. */
void running_enter(const char *given, const char *program);

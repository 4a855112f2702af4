/* Finding the server that a command is meant for. */
#pragma once

#include "core/base/error.h"

#define RUNNING_DATA_OPTION(path)                                                                  \
    {                                                                                              \
        "data", OPTION_TEXT, &(path), "DIR",                                                       \
            .help = "the server's data folder (default the running or installed one's)"            \
    }

/* `given` unless that is NULL; else the data folder of the user's one running server, or else of
 * the installed one. With none or several, it refuses the call. */
const char *running_folder(const char *given, const char *program);

/* Root becomes the folder's owner, so as to leave no file that the server cannot write. Open any
 * other file first. */
void running_become_owner(const char *folder);

/* All that, and makes it the working directory; or exits. A mistyped folder is not created. */
void running_enter(const char *given, const char *program);

/* Puts this command in the audit log of the folder that we have entered. */
void running_note_command(int argc, char **argv);
void running_audit(bool ok, const struct error *err);

/* Finding the server that a command is meant for. */
#pragma once

#include "core/base/error.h"

#define SERVER_FOLDER_OPTION(path)                                                                 \
    {                                                                                              \
        "data", OPTION_TEXT, &(path), "DIR",                                                       \
            .help = "the server's data folder (default the running or installed one's)"            \
    }

/* `given` unless that is NULL; else the data folder of the user's one running server, or else of
 * the installed one. With none or several, it refuses the call. */
const char *server_folder_find(const char *given, const char *program);

/* Root becomes the folder's owner, so as to leave no file that the server cannot write. Open any
 * other file first. */
void server_folder_become_owner(const char *folder);

/* All that, and makes it the working directory; or exits. A mistyped folder is not created. */
void server_folder_enter(const char *given, const char *program);

/* Finds and enters the data folder of the server that a command is meant for. */
#pragma once

#include "core/base/error.h"

#define SERVER_FOLDER_OPTION(path)                                                                 \
    {                                                                                              \
        "data", OPTION_TEXT, &(path), "DIR",                                                       \
            .help = "the server's data folder (default the running or installed one's)"            \
    }

/* Returns `given` if it is not NULL. Otherwise returns the data folder of the user's running
 * server, or else of the installed server. Exits with a usage error if there is no server, or if
 * several are running. */
const char *server_folder_find(const char *given, const char *program);

/* If we are root, changes to the user who owns the folder, so that we create no file that the
 * server cannot write. Open any file outside the folder first. Exits on failure. */
void server_folder_become_owner(const char *folder);

/* Finds the folder, makes it the working directory, and becomes its owner. Exits on failure, and
 * never creates the folder. */
void server_folder_enter(const char *given, const char *program);

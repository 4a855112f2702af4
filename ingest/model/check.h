/* Tries a draft of a model on made-up readings, for POST /script/models/NAME/check. */
#pragma once

/* Reads {"name", "text"} from standard input, and answers as core/ipc/program_call.h describes. The
 * working directory must be the data folder. Returns the exit status. */
int model_check_run(void);

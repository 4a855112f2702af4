/* bandada-model: runs a Lua model of the field once, for bandada-field or for the API's check of a
 * draft. */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/config/options.h"
#include "core/field/model_call.h"
#include "ingest/model/check.h"

enum { MAX_INPUT_BYTES = 64 << 20 };

static bool write_estimate(const struct model_input *input, struct error *err)
{
    struct field_estimate estimate;
    struct buffer result = { 0 };
    bool is_made = field_estimate(input->model, input->bundle, &input->readings, &input->query,
                                  &estimate, err);

    model_call_write_result(input, &estimate, is_made ? NULL : err, &result);
    bool ok = (fwrite(result.data, result.length, 1, stdout) == 1 && fflush(stdout) == 0) ||
              FAIL_ERRNO(err, "cannot write the estimate");
    buffer_free(&result);
    field_estimate_release(&estimate);
    return ok;
}

int main(int argc, char **argv)
{
    bool checks_draft = false;
    const struct option_row rows[] = {
        { "check", OPTION_SWITCH, &checks_draft,
          .help = "try a draft, given as JSON, with the libraries of the data folder that is the "
                  "working directory" },
    };
    const struct program_usage usage = {
        "bandada-model",
        "Runs a model of the field on the readings on standard input. bandada-field runs it.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct model_input input = { 0 };
    struct buffer bytes = { 0 };
    struct error err;

    options_parse(&usage, argc, argv);
    if (checks_draft) {
        return model_check_run();
    }
    /* bandada-field ends a late estimate by killing the process that has started us. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    bool ok = file_read("/dev/stdin", MAX_INPUT_BYTES, &bytes, &err) &&
              model_call_read_input(&bytes, &input, &err) && write_estimate(&input, &err);
    json_decref(input.bundle);
    buffer_free(&bytes);
    return program_status(ok, &err);
}

/* bandada-gdal: reads a user's geographic file for core/gdal/call.c. It is the only program that
 * links GDAL, and it enters its sandbox before it looks at the file. */
#include <cpl_conv.h>
#include <cpl_string.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/options.h"
#include "core/ipc/program_call.h"
#include "ingest/gdal/inputs.h"
#include "ingest/gdal/jobs.h"
#include "ingest/gdal/projection.h"
#include "ingest/gdal/sandbox.h"

enum { MAX_REQUEST_BYTES = 32 << 20, BLOCK_CACHE_BYTES = 32 << 20 };

struct job {
    const char *name;
    json_t *(*run)(const char *path, const json_t *options, struct error *err);
    const char *drivers; /* none may be of a format that refers to other files, as VRT does */
    unsigned seconds;
    unsigned memory_mb;
    void (*prepare)(void); /* loads what the job needs from the system's files; may be NULL */
};

static const struct job jobs[] = {
    { "identify", identify_run, "", 10, 200, identify_prepare },
    { "elevation", elevation_run, "GTiff,SRTMHGT,AAIGrid", 600, 200, NULL },
    { "features", features_run, "ESRI Shapefile,GPKG,GeoJSON,CSV", 30, 500, features_prepare },
    { "sheets", sheets_run, "XLSX,ODS", 30, 500, NULL },
    { "places", places_run, "", 30, 200, NULL },
};

static const struct job *job_named(const char *name, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        if (strcmp(name, jobs[i].name) == 0) {
            return &jobs[i];
        }
    }
    error_set(err, ERROR_INTERNAL, "unknown_job", "bandada-gdal has no job '%.40s'", name);
    return NULL;
}

static void register_only(const char *drivers)
{
    char **names = CSLTokenizeString2(drivers, ",", 0);

    CPLSetConfigOption("GDAL_DRIVER_PATH", "disable");
    CPLSetConfigOption("GDAL_PYTHON_DRIVER_PATH", "disable");
    GDALAllRegister();
    for (int i = GDALGetDriverCount() - 1; i >= 0; i--) {
        GDALDriverH driver = GDALGetDriver(i);
        if (CSLFindString(names, GDALGetDriverShortName(driver)) < 0) {
            GDALDeregisterDriver(driver);
        }
    }
    CSLDestroy(names);
}

static bool prepare(const struct job *job, const json_t *files, struct error *err)
{
    CPLSetErrorHandler(CPLQuietErrorHandler);
    /* An .aux.xml file can name further files. */
    CPLSetConfigOption("GDAL_PAM_ENABLED", "NO");
    CPLSetConfigOption("GDAL_NUM_THREADS", "1");
    GDALSetCacheMax64(BLOCK_CACHE_BYTES);
    register_only(job->drivers);
    inputs_install(files);
    if (job->prepare) {
        job->prepare();
    }
    return projection_prepare(err) && sandbox_enter(job->seconds, job->memory_mb, err);
}

static json_t *serve(const json_t *request, struct error *err)
{
    const struct job *job = job_named(json_text_at(request, "job"), err);
    const json_t *files = json_object_get(request, "files");
    const char *first = json_string_value(json_array_get(files, 0));
    char *path = text_format(INPUTS_FOLDER "%s", first ? first : "");
    json_t *reply = job && prepare(job, files, err)
                        ? job->run(path, json_object_get(request, "options"), err)
                        : NULL;

    free(path);
    return reply;
}

int main(int argc, char **argv)
{
    const struct program_usage usage = {
        .name = "bandada-gdal",
        .summary = "Reads a geographic file in a sandbox. bandada and bandada-fcgi run it.",
    };
    struct error err;

    options_parse(&usage, argc, argv);
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    json_t *request = program_read_input(MAX_REQUEST_BYTES, &err);
    bool ok = request && program_print_reply(serve(request, &err), &err);
    /* The libraries' exit handlers would need calls that the sandbox refuses. */
    _exit(program_status(ok, &err));
}

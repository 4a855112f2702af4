#include "core/formats/zip_archive.h"

#include "core/base/memory.h"

zip_t *zip_archive_open(const char *bytes, size_t length, struct error *err)
{
    zip_error_t problem;

    zip_error_init(&problem);

    zip_source_t *source = memory_require(zip_source_buffer_create(bytes, length, 0, &problem));
    zip_t *zip = zip_open_from_source(source, ZIP_RDONLY, &problem);
    if (!zip) {
        error_set(err, ERROR_INVALID, "bad_zip", "the zip archive is damaged: %s",
                  zip_error_strerror(&problem));
        zip_source_free(source);
    }
    zip_error_fini(&problem);
    return zip;
}

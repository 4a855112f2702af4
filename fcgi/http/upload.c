#include "fcgi/http/upload.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum { PIECE_BYTES = 256 << 10 };

/* The file is not under TMPDIR, which may be in memory. */
static bool create_file(struct request *request, struct error *err)
{
    char name[] = "upload-XXXXXX";
    int fd = mkostemp(name, O_CLOEXEC);

    if (fd < 0) {
        return FAIL_ERRNO(err, "cannot store the upload");
    }
    unlink(name);
    request->upload_fd = fd;
    return true;
}

static bool write_all(int fd, const char *bytes, size_t length, struct error *err)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fd, bytes + done, length - done);
        if (written < 0) {
            return FAIL_ERRNO(err, "cannot store the upload");
        }
        done += (size_t)written;
    }
    return true;
}

static bool check_size(uint64_t length, size_t limit, struct error *err)
{
    return length <= limit ||
           FAIL(err, ERROR_TOO_LARGE, "too_large", "the file is larger than %zu MB", limit >> 20);
}

bool upload_receive(struct request *request, size_t limit, struct error *err)
{
    /* A body that is sent in chunks states no length. */
    int64_t stated;
    bool has_length = text_to_integer(request_variable(request, "CONTENT_LENGTH"), &stated);
    size_t most = has_length ? (size_t)stated : limit + 1;
    char *piece = memory_new(PIECE_BYTES, 1);
    size_t total = 0;
    bool ok =
        (!has_length || check_size((uint64_t)stated, limit, err)) && create_file(request, err);

    for (size_t length = 1; ok && length > 0 && total < most; total += length) {
        length = transport_read(&request->transport, piece,
                                most - total < PIECE_BYTES ? most - total : PIECE_BYTES);
        ok = write_all(request->upload_fd, piece, length, err);
    }
    free(piece);
    return ok && check_size(total, limit, err) &&
           ((has_length ? total == most : !transport_has_failed(&request->transport)) ||
            FAIL(err, ERROR_INVALID, "bad_request", "the body is cut short")) &&
           (total > 0 || FAIL(err, ERROR_INVALID, "bad_request", "send the file as the body")) &&
           (lseek(request->upload_fd, 0, SEEK_SET) == 0 ||
            FAIL_ERRNO(err, "cannot read the upload"));
}

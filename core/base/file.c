#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum { READ_CHUNK = 65536 };

static bool read_to_end(int fd, const char *path, size_t limit, struct buffer *content,
                        struct error *err)
{
    for (size_t total = 0; total <= limit;) {
        ssize_t count = read(fd, buffer_reserve(content, READ_CHUNK), READ_CHUNK);
        if (count < 0) {
            return FAIL_ERRNO(err, "cannot read %s", path);
        }
        buffer_advance(content, (size_t)count);
        if (count == 0) {
            return true;
        }
        total += (size_t)count;
    }
    return FAIL(err, ERROR_TOO_LARGE, "too_large", "%s is larger than %zu bytes", path, limit);
}

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0 && errno == ENOENT) {
        return FAIL(err, ERROR_NOT_FOUND, "no_file", "there is no file %s", path);
    }
    if (fd < 0) {
        return FAIL_ERRNO(err, "cannot open %s", path);
    }
    bool ok = read_to_end(fd, path, limit, content, err);
    close(fd);
    return ok;
}

static bool write_whole(const char *path, const char *text, mode_t mode, bool durably)
{
    unlink(path); /* a leftover file would keep its old permissions */

    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file) {
        return false;
    }
    bool written = fputs(text, file) != EOF && fflush(file) == 0 && (!durably || fsync(fd) == 0);
    return fclose(file) == 0 && written;
}

static bool replace(const char *path, const char *text, mode_t mode, bool durably,
                    struct error *err)
{
    char *draft = text_format("%s.new", path);
    bool ok = write_whole(draft, text, mode, durably) && rename(draft, path) == 0;

    if (!ok) {
        error_set_errno(err, "cannot write %s", path);
        unlink(draft);
    }
    free(draft);
    return ok;
}

bool file_replace(const char *path, const char *text, struct error *err)
{
    return replace(path, text, 0666, false, err);
}

bool file_replace_privately(const char *path, const char *text, struct error *err)
{
    return replace(path, text, 0600, true, err);
}

bool file_replace_durably(const char *name, const char *text, struct error *err)
{
    int folder = open(".", O_RDONLY | O_CLOEXEC);
    bool ok = replace(name, text, 0666, true, err) &&
              (fsync(folder) == 0 || FAIL_ERRNO(err, "cannot write %s", name));

    close(folder);
    return ok;
}

bool file_append_durably(const char *path, const char *text, struct error *err)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    size_t length = strlen(text);
    bool ok = (fd >= 0 && write(fd, text, length) == (ssize_t)length && fdatasync(fd) == 0) ||
              FAIL_ERRNO(err, "cannot write %s", path);

    if (fd >= 0) {
        close(fd);
    }
    return ok;
}

bool file_print(const char *text, struct error *err)
{
    return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) ||
           FAIL_ERRNO(err, "cannot write the output");
}

bool file_make_folder(const char *path, struct error *err)
{
    char *prefix = text_format("%s/", path);
    bool ok = true;

    for (char *slash = strchr(prefix + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST) {
            ok = FAIL_ERRNO(err, "cannot create the folder %s", prefix);
        }
        *slash = '/';
    }
    free(prefix);
    return ok;
}

bool file_make_private_folder(const char *path, struct error *err)
{
    return access(path, F_OK) == 0 ||
           (file_make_folder(path, err) &&
            (chmod(path, 0700) == 0 || FAIL_ERRNO(err, "cannot make %s private", path)));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

bool file_remove_folder(const char *path, struct error *err)
{
    enum { OPEN_FOLDERS = 16 };

    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 ||
           FAIL_ERRNO(err, "cannot remove %s", path);
}

char *file_beside_program(const char *relative)
{
    /* The link is read and not resolved, so that it names the folder even after a rebuild has
     * replaced the executable. */
    char program[4096] = "";

    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
        return memory_require(strdup(relative));
    }
    return text_format("%s/%s", dirname(program), relative);
}

char *file_make_temporary_folder(struct error *err)
{
    const char *parent = getenv("TMPDIR");
    char *pattern = text_format("%s/bandada-XXXXXX", parent && *parent ? parent : P_tmpdir);
    char *path = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;

    if (!path) {
        error_set_errno(err, "cannot create %s", pattern);
    }
    free(pattern);
    return path;
}

bool file_map(const char *path, const char **bytes, size_t *length, struct error *err)
{
    FILE *file = fopen(path, "re");
    struct stat status;
    bool ok =
        (file && fstat(fileno(file), &status) == 0) || FAIL_ERRNO(err, "cannot read %s", path);

    ok = ok && ((S_ISREG(status.st_mode) && status.st_size > 0) ||
                FAIL(err, ERROR_INVALID, "bad_file", "%s is empty, or not an ordinary file", path));
    if (ok) {
        *length = (size_t)status.st_size;
        *bytes = mmap(NULL, *length, PROT_READ, MAP_PRIVATE, fileno(file), 0);
        ok = *bytes != MAP_FAILED || FAIL_ERRNO(err, "cannot read %s", path);
    }
    if (file) {
        fclose(file);
    }
    return ok;
}

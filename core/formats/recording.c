#include "core/formats/recording.h"

#include <string.h>

#include <sys/mman.h>

enum { RESIDENT_BYTES = 4 << 20 };

void recording_count_read(struct recording *recording, size_t count)
{
    recording->resident_bytes += count;
    if (recording->is_mapped && recording->resident_bytes >= RESIDENT_BYTES) {
        /* The bytes stay readable: the kernel fetches them from the file again. */
        madvise((void *)recording->bytes, recording->length, MADV_DONTNEED);
        recording->resident_bytes = 0;
    }
}

size_t recording_piece_at(struct recording *recording, size_t offset)
{
    size_t left = recording->length - offset;
    size_t length = left < RESIDENT_BYTES ? left : RESIDENT_BYTES;

    recording_count_read(recording, length);
    return length;
}

bool recording_mentions(struct recording *file, const char *word)
{
    size_t word_length = strlen(word);

    for (size_t at = 0, length; (length = recording_piece_at(file, at)) > 0; at += length) {
        size_t overlap = at > word_length ? word_length : 0;
        if (memmem(file->bytes + at - overlap, length + overlap, word, word_length)) {
            return true;
        }
    }
    return false;
}

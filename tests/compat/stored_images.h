/* What image_1.dci and abridged.dci hold, and image_2.dci holds again. */
#ifndef TESTS_COMPAT_STORED_IMAGES_H
#define TESTS_COMPAT_STORED_IMAGES_H

#include "abridged.h"
#include "image_1.h"

void assert_archive(const Archive *a);
void assert_ledger(const Ledger *ledger);

#endif

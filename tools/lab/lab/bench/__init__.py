# SPDX-License-Identifier: GPL-2.0
"""What counting and sampling cost, in guest instructions."""

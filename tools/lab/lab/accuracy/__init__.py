# SPDX-License-Identifier: GPL-2.0
"""User call chains beside a truth that owes nothing to the walker."""

"""Gymnasium's interfaces."""

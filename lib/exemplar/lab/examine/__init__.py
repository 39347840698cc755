"""Examining questioned items, and measuring how often that goes wrong."""

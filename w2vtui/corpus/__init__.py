"""Turns files of text into a cached array of word ids."""

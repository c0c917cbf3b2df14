"""What `import w2vtui` offers."""

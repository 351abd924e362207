"""This tier has one package or module for each job that users ask for. A job never imports another."""

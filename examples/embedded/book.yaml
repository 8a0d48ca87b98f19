apiVersion: library.example.com/v1
kind: Book
metadata:
  name: dispossessed
spec:
  author: Le Guin
  isbn: "9780061054884"
  copies: 1
